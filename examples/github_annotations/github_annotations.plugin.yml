name: github_annotations
kind: callback
summary: Show each failure at its task's line, in GitHub Actions
options:
  - name: workspace
    description: The repository's folder, which is taken off the front of paths.
    env: [GITHUB_WORKSPACE]
callback:
  needs_enabled: true
  events: [task_start, result]
  fields: [msg]
