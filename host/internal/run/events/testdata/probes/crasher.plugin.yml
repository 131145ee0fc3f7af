name: crasher
kind: callback
callback: {stdout: true}
