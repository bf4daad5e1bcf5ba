"""What every layer needs: errors, files, progress and threads."""
