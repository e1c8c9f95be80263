"""HTTP and WebSocket. They translate for the core, and decide nothing about sessions."""
