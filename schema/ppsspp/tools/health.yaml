description: Server version, uptime, sessions and the emulator that start would use. Needs no session.
toolset: core
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string, description: also check this one}
output:
  type: object
  required: [status, version, python_version, pydantic_version, uptime_s, tool_count, session_count, session_error, project_root,
    ppsspp_exe]
  properties:
    status: {type: string, enum: [ok, degraded]}
    version: {type: string}
    python_version: {type: string, description: Always empty.}
    pydantic_version: {type: string, description: Always empty.}
    uptime_s: {type: number}
    tool_count: {type: integer, format: uint32}
    session_count: {type: integer, format: uint32}
    session_error: {anyOf: [{type: string}, {type: 'null'}]}
    project_root: {type: string}
    session_checks: {type: array, items: {$ref: '#/$defs/Check'}}
    ppsspp_exe: {anyOf: [{type: string}, {type: 'null'}]}
