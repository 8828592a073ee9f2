# What builds recipe.yaml.
name: builder
channels: [conda-forge, nodefaults]
dependencies: [rattler-build, patchelf]
