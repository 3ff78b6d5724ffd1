"""Mail: the searchable local copy, drafts, and what is sent or changed after approval."""
