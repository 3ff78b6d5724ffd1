"""Icons, sounds, the style sheet, example phrases and scenarios."""
