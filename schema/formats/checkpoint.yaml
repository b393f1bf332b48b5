title: checkpoints/NAME.json
type: object
required: [version, game_id, iso_path, image, saved_at, clock, saves, recording]
additionalProperties: false
properties:
  version: {const: 1}
  game_id: {type: string}
  iso_path: {type: string}
  image: {type: string, description: Tells a patched image from the one that was played.}
  saved_at: {type: string}
  clock: {type: integer, description: Unix time at power-on.}
  saves: {type: object, additionalProperties: {type: string}, description: 'Base64, by their path below SAVEDATA.'}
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
            act: {enum: [buttons, stick, write, register, ask]}
            down: {type: array, items: {type: string}}
            x: {type: integer, minimum: 0, maximum: 255}
            y: {type: integer, minimum: 0, maximum: 255}
            address: {type: integer}
            base64: {type: string}
            name: {type: string}
            value: {type: integer}
            question: {enum: [frame_buffer, scan_line]}
      end: {$ref: '#/$defs/position'}
      timing: {type: object, description: The model of emulated time at the end.}
      ram_sha256: {type: string}
$defs:
  position:
    type: object
    required: [pc, ticks, usec, frame]
    additionalProperties: {type: integer, minimum: 0}
