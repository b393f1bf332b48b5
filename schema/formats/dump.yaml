title: A text dump in JSON
type: object
required: [version, entries]
additionalProperties: false
properties:
  $schema: {type: string}
  version: {const: 1}
  encoding: {type: string}
  file: {type: string, description: The disc file that places are offsets in. Empty for RAM.}
  base: {type: string, description: What offsets to the lines count from. Empty if they are pointers.}
  table: {type: string, description: Where the table that was dumped lies.}
  pointers: {type: integer, minimum: 1, maximum: 100000, description: How many words that table has.}
  entries:
    type: array
    items:
      type: object
      required: [place]
      description: Other keys are kept as they are. `box` names the line's text box.
      properties:
        place: {type: string}
        budget: {type: integer, minimum: 0, description: 'Bytes that fit in its place, without the terminator.'}
        referrers: {type: array, items: {type: string}}
        limit: {type: integer, minimum: 0, description: 'The most bytes, where its field has a fixed size.'}
        speaker: {type: string}
        context: {type: string}
        text: {type: string, description: The game's text. Leave it as it is.}
        translation: {type: string, description: Empty if the line is not translated.}
        notes: {type: string}
        old_source: {type: string, description: 'What the translation was made for. Until this is removed, the line is not built.'}
