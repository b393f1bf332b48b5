title: A replay (.ppr)
type: object
required: [ppr_format_version, base64]
properties:
  ppr_format_version: {const: 1}
  version: {type: integer, description: Of PPSSPP's recording.}
  base64: {type: string, description: PPSSPP's recording.}
  base_rtc: {type: integer, description: Unix time at power-on.}
  recorded_at: {type: number}
  session_note: {type: string}
  end_usec: {type: integer, description: The emulated time at which the recording ended.}
