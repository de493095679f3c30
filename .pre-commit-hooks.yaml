- id: sdl-delta
  name: sdl delta
  description: Refuses a commit that breaks a reference or a public symbol. It needs `sdl` on the PATH.
  entry: sdl delta --staged
  args: [--fail-on, breaking]
  language: system
  pass_filenames: false
  # A commit that only deletes files gives the hook no file to run on.
  always_run: true
  stages: [pre-commit, pre-merge-commit]
