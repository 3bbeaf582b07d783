"""Text in, text and progress out. Nothing here knows an editor or a provider."""
