"""Operations other than the nightly run. They return results and print nothing."""
