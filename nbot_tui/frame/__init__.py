"""What every screen is built from: the host app, words and colours, dialogs, forms and menus."""
