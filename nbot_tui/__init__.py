"""nbot's front ends: the command line, the app, and the pytest plug-in."""
