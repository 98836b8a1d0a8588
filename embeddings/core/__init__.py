"""The numerical library. It knows nothing of Django, Celery or Plotly."""
