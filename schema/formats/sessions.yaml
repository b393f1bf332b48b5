title: sessions.json
description: The launched emulators, by session id.
type: object
additionalProperties:
  type: object
  required: [session_id, iso_path, ws_url]
  properties:
    session_id: {type: string}
    iso_path: {type: string}
    pid: {type: [integer, 'null']}
    ws_url: {type: string}
    created_at: {type: string}
    last_active_at: {type: string}
    exec_count: {type: integer}
    ws_connected: {type: boolean}
    extra:
      type: object
      properties:
        emuprobe:
          type: object
          required: [version, home, log]
          properties: {version: {const: 1}, home: {type: [string, 'null']}, log: {type: string}}
