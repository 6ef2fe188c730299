def grf(box):
    """A Unitex graph of one box."""
    return f'#Unigraph\n#\n3\n"<E>" 70 200 1 2 \n"" 400 200 0 \n"{box}" 200 200 1 1 \n'
