# The translation tables without KyTea, for when its model can't be downloaded or its package can't
# be installed. Japanese is cut into words by the UDPipe model that Table 1 uses:
#     snakemake --cores 8 results/table3.csv --configfile configs/udpipe_japanese.yaml
# BLEU is then counted over characters, so it is higher than BLEU over KyTea's words, and the two
# can't be compared. The column `bleu_signature` of table3_long.csv shows `tok:char`.

translation:
  text:
    ja: {tokenizer: udpipe, tokenizer_model: udpipe/ja.udpipe}
