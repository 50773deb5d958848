"""The Telegram bot. A button or a command calls the same function as a click on a page."""
