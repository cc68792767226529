"""What every layer needs: errors, validated settings, safe files, progress and parallel jobs."""
