description: >-
  Keeps a scene as the inputs and writes that led to it. restore reboots, replays them and verifies RAM. On a patched
  image it replays the input alone.
toolset: core
effect: run
effect_by_action: {list: read, save: control}
errors: [CHECKPOINT_DIVERGED, CHECKPOINT_UNAVAILABLE, BOOT_TIMEOUT]
examples:
  - {action: save, name: title}
input:
  type: object
  required: [action]
  x-needs: {save: [name], restore: [name]}
  properties:
    action: {type: string, enum: [save, list, restore]}
    name: {type: string, maxLength: 64}
    background: {type: boolean, default: false, description: 'restore: for long scenes'}
    for_watches: {type: boolean, default: false}
    session_id: {type: string}
output:
  type: object
  required: [action, checkpoints]
  properties:
    action: {x-echo: action}
    checkpoints: {type: array, items: {$ref: '#/$defs/CheckpointEntry'}}
    file_path: {type: string}
    verified: {type: boolean, description: RAM is identical to the saved scene.}
    frame: {type: integer, format: uint64}
    note: {type: string}
    batch_id: {type: string}
