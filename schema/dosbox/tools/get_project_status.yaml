description: What the server is, and how it reaches the emulator.
prefixed: false
toolset: project
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties: {}
output:
  type: object
  required: [project, phase, dosbox_bridge, debugger, mcp]
  properties:
    project: {type: string}
    phase: {type: string}
    dosbox_bridge: {type: string}
    debugger: {type: string}
    mcp: {type: string}
