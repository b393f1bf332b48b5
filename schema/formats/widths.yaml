title: A font's widths, in glyphs/NAME.TABLE.widths.json, for checks where the disc is not at hand
type: object
required: [version, digest, advances, lost]
additionalProperties: false
properties:
  version: {const: 1}
  digest: {type: string, description: 'Of the font''s description, glyphs and table.'}
  advances: {type: object, additionalProperties: {type: string}, description: 'The codes, in hex, that have each advance, in 64ths of a pixel.'}
  lost: {type: string, description: The codes of the game's glyphs that have made way.}
