"""The engine that grows a small tree on a forest's answers. It proves nothing."""
