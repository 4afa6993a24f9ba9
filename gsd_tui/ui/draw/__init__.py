"""From text to rows of styled spans. Nothing here is a widget, and nothing is parsed as markup."""
