packages:
  - packages/*
  - deploy
  - test
ignoredBuiltDependencies:
  - esbuild
