"""Long work in worker processes. Nothing here imports Streamlit, so that workers start quickly."""
