from shop.clash import clash as clash
