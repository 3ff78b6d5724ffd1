"""Connected accounts: their settings, their dialogs and the background sync."""
