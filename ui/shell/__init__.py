"""The frame around the pages: navigation, menus and the status bar."""
