title: What is written on a picture, in lettering/NAME.yaml
type: object
required: [labels]
additionalProperties: false
properties:
  version: {const: 1}
  labels:
    type: array
    maxItems: 2000
    description: They are drawn in order.
    items:
      type: object
      additionalProperties: false
      properties:
        x: {type: integer, minimum: 0, maximum: 65535}
        y: {type: integer, minimum: 0, maximum: 65535}
        width: {type: integer, minimum: 1, maximum: 65535, description: 'Default: to the picture''s edge.'}
        height: {type: integer, minimum: 1, maximum: 65535}
        fill: {type: string, description: 'A colour, transparent, or rows or columns to carry on what lies to each side.'}
        text: {type: string, maxLength: 2000}
        face: {type: string, description: 'sans, bold, condensed, mono, or a TTF, OTF or BDF in the project.'}
        size: {type: integer, minimum: 4, maximum: 400, description: 'The pixels of an em. Default: as fits.'}
        colour: {type: string, description: '#RRGGBB or #RRGGBBAA, in quotes. Default white.'}
        outline: {type: string, description: A colour.}
        outline_width: {type: integer, minimum: 1, maximum: 16}
        align: {enum: [left, centre, center, right]}
        smooth: {type: boolean, description: false draws whole pixels only.}
