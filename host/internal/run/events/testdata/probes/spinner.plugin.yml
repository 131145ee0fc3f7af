name: spinner
kind: callback
callback: {needs_enabled: true}
