"""The Calendar page.

periods, view_data, grids.arrange and grids.gestures hold the arithmetic and use no widgets.
changes carries out what the views and the editor ask for.
"""
