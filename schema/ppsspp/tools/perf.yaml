description: >-
  frames: busy time in each frame. profile: the hottest functions, sampled in emulated time. allocations: a snapshot of
  the game's memory blocks; diff compares one with another or with now.
toolset: analysis
effect: run
effect_by_action: {allocations: read, diff: read}
errors: [BREAKPOINT_ERROR]
examples:
  - {action: profile, frames: 10}
input:
  type: object
  required: [action]
  properties:
    action: {type: string, enum: [frames, profile, allocations, diff]}
    frames: {type: integer, format: uint32, minimum: 1, maximum: 3600, default: 60}
    handle: {type: string}
    other: {type: string}
    session_id: {type: string}
output:
  type: object
  required: [action, truncated]
  properties:
    action: {x-echo: action}
    summary: {$ref: '#/$defs/FrameSummary'}
    busy_us: {type: array, items: {type: integer, format: uint64}, description: 'For each frame, from its vblank until
        the game first waits.'}
    functions: {type: array, items: {$ref: '#/$defs/HotFunction'}}
    samples: {type: integer, format: uint32}
    handle: {type: string}
    blocks: {type: array, items: {$ref: '#/$defs/NamedRange'}}
    added: {type: array, items: {$ref: '#/$defs/NamedRange'}}
    freed: {type: array, items: {$ref: '#/$defs/NamedRange'}}
    total_bytes: {type: integer, format: uint64}
    change_bytes: {type: integer, format: int64}
    truncated: {type: boolean}
    stop: {$ref: '#/$defs/Stop'}
