"""The painters behind `render`: the arena, the people, the basket and the ball."""
