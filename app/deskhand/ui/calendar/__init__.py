"""The Calendar page.

periods, arrange, gestures and sheet hold the arithmetic and use no widgets. canvas is the base of
the painted grids, week and month. changes carries out what the views and the editor ask for.
"""
