# One row for each payment. The amount is the host's earnings, and the row type is used as the status.
name: Airbnb earnings
required_groups: [booking_id, check_in, status, amount, line, guest_headers]
columns:
  booking_id:
    [Confirmation code, Bestätigungs-Code, Code de confirmation, Código de confirmación, Codice di conferma,
    Código de confirmação, 確認コード, 确认码]
  check_in: [Start date, Startdatum, Date de début, Fecha de inicio, Data di inizio, Data de início, 開始日, 开始日期]
  check_out: [End date, Enddatum, Date de fin, Fecha de finalización, Data di fine, Data de término, 終了日, 截止日期]
  nights: [Nights, Nächte, Nuits, Noches, Notti, Noites, 泊数, 夜]
  amount: [Amount, Betrag, Montant, Monto, Importe, Importo, Valor, 金額, 金额]
  currency: [Currency, Währung, Devise, Moneda, Valuta, Moeda, 通貨, 货币]
  status: [Type, Typ, Tipo, 種別, 类型]
  booked_at:
    [Booking date, Buchungsdatum, Date de réservation, Fecha de la reserva, Fecha de la reservación, Data di prenotazione,
     Data da reserva, 予約日, 预订日期]
marker_headers:
  line: [Date, Datum, Fecha, Data, 日付, 日期]
guest_headers: [Guest, Gast, Voyageur, Huésped, Ospite, Hóspede, ゲスト, 客人]
rows: line
line_id_roles: [status, amount]
date_format: "%m/%d/%Y"
statuses:
  valid:
    [Reservation, Buchung, Réservation, Reserva, Reservación, Prenotazione, 予約, 预订, Adjustment, Régularisation, Ajuste,
     Resolution Adjustment, Régularisation de la résolution, Ajuste de la resolución]
  not_a_stay:
    [Payout, Co-Host payout, Cobro como coanfitrión, Recebimento do coanfitrião, Resolution Payout, Versement de résolution,
     Cobro de la resolución, Pagamento da Resolução, 调解款结算, Pass Through Tot, Tax Withholding for India Income,
     Ritenuta fiscale per il reddito italiano, Cancellation Fee, Cancellation Fee Refund, Tarifa de cancelación,
     Crédit divers, Créditos Diversos]
