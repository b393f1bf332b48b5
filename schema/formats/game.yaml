title: games/ID.json, by which a project knows its game
type: object
required: [version, name, fingerprint]
additionalProperties: false
properties:
  version: {const: 1}
  name: {type: string, description: The original's file name when it was first seen.}
  fingerprint: {type: string, description: 'Of its parameters, its program, and the names, sizes and starts of its files.'}
  checksum:
    description: Of the original, unpacked. A build refuses any other. Remove it to move the project to another disc.
    type: object
    required: [size, crc32, sha1]
    additionalProperties: false
    properties: {size: {type: integer, minimum: 0}, crc32: {type: string}, sha1: {type: string}}
  buffers:
    description: The bytes that the game was seen to give each file.
    type: object
    additionalProperties: {type: integer, minimum: 0}
