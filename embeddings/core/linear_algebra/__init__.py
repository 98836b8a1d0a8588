"""Operations on tables of vectors: scaling, reducing, packing and sparse coding."""
