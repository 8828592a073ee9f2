# What builds recipe.yaml.
name: builder
channels: [conda-forge]
dependencies: [rattler-build, patchelf]
