description: >-
  Execution breakpoints, and byte-exact memory ones (mem_*). enabled=false with log=true logs to ppsspp_events without
  stopping. To learn who touches an address, trace_memory_access is one call.
toolset: core
effect: control
effect_by_action: {list: read, mem_list: read}
errors: [BREAKPOINT_ERROR]
examples:
  - {action: mem_set, address: '0x088056F0', change: true}
input:
  type: object
  required: [action]
  x-needs: {set: [address], remove: [address], update: [address], mem_set: [address], mem_remove: [address],
    mem_update: [address]}
  properties:
    action: {type: string, enum: [set, remove, list, update, mem_set, mem_remove, mem_list, mem_update]}
    address: {$ref: '#/$defs/Address'}
    enabled: {type: boolean}
    log: {type: boolean}
    condition: {type: string, x-may-be-empty: true, maxLength: 1000, description: as in evaluate}
    log_format: {type: string, x-may-be-empty: true, maxLength: 1000, description: 'such as {a0:s} {v0:d} {a1}'}
    size: {type: integer, format: uint32, minimum: 1, maximum: 67108864, description: 'mem_set: default 4'}
    read: {type: boolean}
    write: {type: boolean}
    change: {type: boolean, description: only writes that alter the value}
    session_id: {type: string}
output:
  type: object
  required: [action, address, enabled, breakpoints]
  properties:
    action: {x-echo: action}
    address: {$ref: '#/$defs/Hex'}
    enabled: {type: boolean}
    breakpoints: {type: array, items: {$ref: '#/$defs/Breakpoint'}}
