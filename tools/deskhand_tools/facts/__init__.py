"""Looking things up in Wikipedia: offline on a Kiwix server, or online."""
