"""The rules of docs/writing-a-chapter.md. `make check`, `make test` and `make book` apply them."""
