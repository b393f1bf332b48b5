description: >-
  Execution breakpoints, and byte-exact memory ones (mem_*). enabled=false with log=true logs to ppsspp_events without
  stopping. stats runs the game and counts the hits. wait is wait_breakpoint, and trace is trace_memory_access.
toolset: core
effect: control
effect_by_action: {list: read, mem_list: read, stats: run}
errors: [BREAKPOINT_ERROR]
examples:
  - {action: mem_set, address: '0x088056F0', change: true}
input:
  type: object
  required: [action]
  x-needs: {set: [address], remove: [address], update: [address], mem_set: [address], mem_remove: [address],
    mem_update: [address], trace: [address]}
  properties:
    action: {type: string, enum: [set, remove, list, update, mem_set, mem_remove, mem_list, mem_update, wait, trace, stats]}
    address: {$ref: '#/$defs/Address'}
    enabled: {type: boolean}
    log: {type: boolean}
    condition: {type: string, x-may-be-empty: true, maxLength: 1000, description: as in evaluate}
    log_format: {type: string, x-may-be-empty: true, maxLength: 1000, description: 'such as {a0:s} {v0:d} {a1}'}
    size: {type: integer, format: uint32, minimum: 1, maximum: 67108864, description: 'mem_set: default 4'}
    read: {type: boolean}
    write: {type: boolean}
    change: {type: boolean, description: only writes that alter the value}
    timeout_s: {type: number, minimum: 0, maximum: 3600}
    frames: {type: integer, format: uint32, minimum: 1, maximum: 216000}
    want_registers: {type: boolean}
    want_backtrace: {type: boolean}
    session_id: {type: string}
output:
  type: object
  required: [action, address, enabled, breakpoints]
  properties:
    action: {x-echo: action}
    address: {$ref: '#/$defs/Hex'}
    enabled: {type: boolean}
    breakpoints: {type: array, items: {$ref: '#/$defs/Breakpoint'}}
    # wait and trace: as the tools that they stand for
    hit: {type: boolean}
    already_paused: {type: boolean}
    timeout_s: {type: number}
    pc: {$ref: '#/$defs/Hex'}
    reason: {$ref: '#/$defs/StopReason'}
    related_address: {$ref: '#/$defs/Hex'}
    ticks: {type: integer, format: uint64}
    access: {type: string, enum: [read, write, read_write]}
    hits: {anyOf: [{type: array, items: {$ref: '#/$defs/AccessHit'}}, {type: 'null'}]}
    bp_removed: {type: boolean}
    resumed: {type: boolean}
    note: {type: string}
    # stats
    mode: {type: string, enum: [stats]}
    window_s: {type: number}
    frames: {type: integer, format: uint64}
    total_hits: {type: integer, format: uint64}
    by_pc: {anyOf: [{type: array, items: {$ref: '#/$defs/HitCount'}}, {type: 'null'}]}
    probe_changes: {anyOf: [{type: array, items: {$ref: '#/$defs/ProbeChange'}}, {type: 'null'}]}
    truncated: {type: boolean}
