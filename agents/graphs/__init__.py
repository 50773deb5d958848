"""LangGraph graphs. Their nodes are thin: each reads its row again and calls a service."""
