# Debian 12's Node is too old for the tools of package.json.
name: node
channels: [conda-forge]
dependencies: [nodejs>=20]
