"""Reading a folder of lessons: its Markdown, blocks, numbers and links, and any figures and traces of its own."""
