- id: dsh-plan-lint
  name: dsh-plan lint
  description: Check the dsh-plan blocks in staged Markdown files.
  entry: dsh-plan lint
  language: python
  types: [markdown]
  stages: [pre-commit]
  require_serial: true
  # Without this, nobody would see a warning.
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: dsh-plan-fix
  name: dsh-plan fix
  description: Rewrite the dsh-plan blocks in staged Markdown files to canonical form, and check them.
  entry: dsh-plan lint --fix
  language: python
  types: [markdown]
  stages: [pre-commit]
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: dsh-plan-commit-msg
  name: dsh-plan commit message
  description: Check the dsh-plan block in a commit message, and what the message closes.
  entry: dsh-plan hook commit-msg
  language: python
  stages: [commit-msg]
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: dsh-plan-closes
  name: dsh-plan closes
  description: Offer the started package's Closes lines as comments in the editor.
  entry: dsh-plan hook prepare-commit-msg
  language: python
  stages: [prepare-commit-msg]
  minimum_pre_commit_version: "3.2.0"
