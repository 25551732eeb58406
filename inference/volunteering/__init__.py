"""The urns behind volunteered lists."""
