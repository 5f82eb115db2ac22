"""What people look at: subtitles, overlays and the closing summary."""
