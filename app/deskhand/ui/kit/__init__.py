"""The look and the small parts that every view is built from.

theme     colour tokens and fonts, for custom painting
icons     icon(name), draw(...), Glyph
text      Label, ElidedLabel, tooltip: never a bare QLabel, which would interpret markup
controls  Button, IconButton, LineEdit, SearchField, Choice, CheckBox, Switch, Segmented
checkable Checkable, the mixin that any other button needs if it can be ticked
focus     move_focus, by which a window's Tab key follows its layouts
layout    row, column, frame, divider, scrolled, centred, Flow
panels    PageHeader, StateView, Banner, Spinner, ProgressBar
painting  Brush and PaintedList, for what is too long or too dense for widgets
dialogs   Dialog, form, confirm, pick_files, pick_destination

Qt's own inputs, lists and menus are dressed by the style sheet. Views derive from `ui.page.Page`
and reach the data through `ui.shell.Shell`.
"""
