# Copy this file to .ppsspp-dfx/config/ and the two scripts to scripts/ in your project.
scripts:
  # Python with Pydantic, as dfx has it.
  - name: follow_pointers
    description: Follows a chain of pointers and offsets, and reads the string at its end.
    category: memory
    path: scripts/follow_pointers.py
    input_model: Chain
    output_model: Trail
    requires_ppsspp: true
    exposed: true

  # Any program that speaks JSON lines. On Windows, the command begins with py.
  - name: gallery
    description: Presses a button again and again and saves each new picture, to proofread a scene.
    category: recipe
    command: [python3, scripts/gallery.py]
    input_schema:
      type: object
      required: [pages]
      additionalProperties: false
      properties:
        pages: {type: integer, minimum: 1, maximum: 50}
        button: {type: string, description: default cross}
    output_schema:
      type: object
      required: [files]
      properties:
        files: {type: array, items: {type: string}}
    requires_ppsspp: true
    exposed: true
