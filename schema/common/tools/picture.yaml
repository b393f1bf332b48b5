description: >-
  The disc's pictures: GIM, TIM2, PNG, BMP, PCX, or raw pixels given as for view_image. list shows numbered contact sheets;
  on_screen finds the files of the textures being drawn. export makes a PNG, and import has builds put one back. letter
  fills rectangles and writes in them; the same rectangle again rewords or, left empty, removes a label.
toolset: graphics
effect: read
effect_by_action: {import: write, letter: write, on_screen: run}
errors: [TEXT_OVERFLOW, TEXT_UNENCODABLE, CAPTURE_EMPTY]
examples:
  - {action: list}
input:
  type: object
  required: [action]
  x-needs: {export: [file], import: [file, source], letter: [file]}
  properties:
    action: {type: string, enum: [list, export, import, letter, on_screen]}
    file: {type: string, maxLength: 512, description: 'a disc file; list: a folder or archive'}
    index: {type: integer, format: uint32, default: 0, description: in a file of several}
    address: {$ref: '#/$defs/Address', description: its offset in the file}
    source: {type: string, maxLength: 4096, description: a PNG of the same size}
    new_palette: {type: boolean, default: false}
    labels: {type: array, maxItems: 200, items: {$ref: '#/$defs/Label'}}
    original: {type: boolean, default: false, description: 'list, export: without the project''s changes'}
    zoom: {type: integer, format: uint32, minimum: 1, maximum: 8, default: 1, description: of what is shown}
    alpha: {type: string, enum: [stored, half, ignored], description: 'half: 128 is opaque'}
    swizzled: {type: boolean}
    flipped: {type: boolean}
    format: {type: string, enum: [index1, index2, index4, index8, index16, index32, '565', '5551', '4444', '888', '8888',
        dxt1, dxt3, dxt5]}
    width: {type: integer, format: uint32, minimum: 1, maximum: 4096}
    height: {type: integer, format: uint32, minimum: 1, maximum: 65535}
    stride: {type: integer, format: uint32, minimum: 1, maximum: 4096}
    tiles: {type: integer, format: uint32, minimum: 1, maximum: 65535}
    high_bit_first: {type: boolean, default: false}
    palette: {$ref: '#/$defs/Address'}
    palette_format: {type: string, enum: ['565', '5551', '4444', '8888'], default: '8888'}
    set: {type: string, maxLength: 64, description: 'such as en; see patches'}
    cursor: {type: integer, format: uint32, default: 0}
    session_id: {type: string}
output:
  type: object
  required: [action, pictures, count, truncated]
  properties:
    action: {x-echo: action}
    file_path: {type: string, description: 'The picture at its true size, or the contact sheet.'}
    width: {type: integer, format: uint32}
    height: {type: integer, format: uint32}
    format: {type: string}
    pictures: {type: array, items: {$ref: '#/$defs/DiscPicture'}}
    count: {type: integer, format: uint32, description: 'Of all that were found, or of those in the file.'}
    truncated: {type: boolean}
    cursor: {type: integer, format: uint32}
    patch_id: {type: integer, format: uint32}
    source: {type: string, description: The file that builds read.}
    changed: {type: integer, format: uint32, description: Pixels that differ from the original's.}
    inexact: {type: integer, format: uint32, description: Pixels whose colour the picture cannot store.}
    mean_error: {type: number, description: 'Among those, in the worst channel, of 255.'}
    worst_error: {type: integer, format: uint32}
    sizes: {type: array, items: {type: integer, format: uint32}, description: Of each label's text.}
    note: {type: string}
