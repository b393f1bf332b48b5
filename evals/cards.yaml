cards: []
