title: checkpoints/NAME.json
type: object
required: [version, game_id, iso_path, image, saved_at, clock, saves, recording]
additionalProperties: false
properties:
  version: {enum: [1, 2]}
  game_id: {type: string}
  iso_path: {type: string}
  image: {type: string, description: Tells a patched image from the one that was played.}
  saved_at: {type: string}
  clock: {type: integer, description: Unix time at power-on.}
  saves: {type: object, additionalProperties: {type: string}, description: 'Base64, by their path below SAVEDATA.'}
  save_times: {type: object, additionalProperties: {type: integer}, description: When each was written.}
  core: {enum: [interpreter, jit, ir], default: interpreter}
  fixes_host: {type: boolean, default: false, description: Whether the game was given fixed file times.}
  state: {type: string, description: 'The save state that the run began with, in this folder.'}
  recording:
    type: object
    required: [entries, end, timing, ram_sha256]
    additionalProperties: false
    properties:
      entries:
        type: array
        items:
          type: object
          required: [at, act]
          additionalProperties: false
          properties:
            at: {$ref: '#/$defs/position'}
            act: {enum: [buttons, stick, write, register, ask, stop, watch]}
            down: {type: array, items: {type: string}}
            x: {type: integer, minimum: 0, maximum: 255}
            y: {type: integer, minimum: 0, maximum: 255}
            address: {type: integer}
            base64: {type: string}
            name: {type: string}
            value: {type: integer}
            question: {enum: [frame_buffer, scan_line, resident, read_back, recompile, recompile_for_watches]}
      end: {$ref: '#/$defs/position'}
      timing: {type: object, description: The model of emulated time at the end.}
      ram_sha256: {type: string}
      ram_blocks: {type: string, description: Base64 of the CRC-32 of each KiB of RAM.}
$defs:
  position:
    type: object
    required: [pc, ticks, usec, frame]
    additionalProperties: {type: integer, minimum: 0}
