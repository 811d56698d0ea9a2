CREATE VECTOR INDEX @name FOR (n:@label) ON n.@property
OPTIONS {indexConfig: {`vector.dimensions`: @size, `vector.similarity_function`: 'cosine'}}
